"""Request bodies that several routes take."""

from rest_framework import serializers

from humanbaseline.models import MAX_MINUTES, MAX_REMARK_LENGTH
from plumbing.api import Strict


class ExtensionSerializer(Strict):
    minutes = serializers.IntegerField(min_value=1, max_value=MAX_MINUTES)


class ExamReasonSerializer(Strict):
    reason = serializers.CharField(max_length=MAX_REMARK_LENGTH)
