"""Whether the database, the workers and the scheduler are alive."""

import logging
import os
import socket
import threading
import time
from datetime import timedelta

from celery import current_app
from django.db import DatabaseError, InterfaceError, connection
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import KombuError

from benchsmith.models import Heartbeat
from plumbing.queues import QUEUES

logger = logging.getLogger(__name__)

ROLES = (*QUEUES, "scheduler")
BEAT_SECONDS = 10


def living_processes() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=4 * BEAT_SECONDS))


def readiness() -> dict[str, bool]:
    try:
        alive = set(living_processes().values_list("role", flat=True))
    except (DatabaseError, InterfaceError):
        return {"database": False}
    return {"database": True, **{role: role in alive for role in ROLES}}


def queue_lengths() -> dict[str, int]:
    """The messages waiting in each queue; empty if the broker cannot be reached."""
    # Slow to import, and of no use to the commands and workers that import this module.
    from redis import RedisError

    try:
        with current_app.connection_for_read() as broker:
            return {queue: broker.default_channel.queue_declare(queue).message_count for queue in QUEUES}
    except (KombuError, RedisError, OSError):
        return {}


def heartbeats_here() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(process__startswith=f"{socket.gethostname()}:")


def start_beating(role: str) -> None:
    """In a thread of its own, so that a worker busy with long calls still counts as alive."""
    threading.Thread(target=_beat, args=(role,), daemon=True).start()


def _beat(role: str) -> None:
    process = f"{socket.gethostname()}:{os.getpid()}:{role}"
    # A restarted container has the same name and process id, so the start is written too.
    started_at = timezone.now()
    while True:
        try:
            Heartbeat(process=process, role=role, started_at=started_at, seen_at=timezone.now()).save()
        except (DatabaseError, InterfaceError):
            logger.warning("The database cannot be reached", extra={"role": role})
        connection.close()
        time.sleep(BEAT_SECONDS)
