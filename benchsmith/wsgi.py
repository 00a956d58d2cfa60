import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsmith.settings")
application = get_wsgi_application()
# Import every page now, so that the first visitor does not wait for it.
get_resolver().check()
# What is loaded by now stays for good. Searching it for garbage would pause every request in this process.
gc.freeze()
gc.set_threshold(10_000)
