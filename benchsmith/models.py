"""What the status page knows about the workers."""

from django.db import models


class Heartbeat(models.Model):
    """A running worker or scheduler. `role` is the worker's queue, or "scheduler"."""

    process = models.CharField(max_length=300, primary_key=True)
    role = models.CharField(max_length=20)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.process


class TaskFailure(models.Model):
    task = models.CharField(max_length=200)
    trace = models.TextField()
    failed_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.task

    @property
    def error(self) -> str:
        return self.trace.rpartition("\n")[2]
