from celery import shared_task

from accounts.mail import send_waiting_email
from accounts.notifications import queue_digests
from plumbing.queues import every, on_queue


@every(seconds=60)
@on_queue("exports")
@shared_task
def send_email() -> None:
    send_waiting_email()


@every(seconds=120)
@shared_task
def email_notifications() -> None:
    queue_digests()
