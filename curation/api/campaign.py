from rest_framework import generics
from rest_framework.serializers import BaseSerializer

from curation.api.base import IsStaff, Route
from curation.api.serializers import CampaignSerializer
from curation.campaign import save_campaign
from curation.models import Campaign
from plumbing.api import JSONParser


class CampaignSettings(Route, generics.RetrieveUpdateAPIView):
    """The campaign's settings. Only an organiser can change them."""

    http_method_names = ["get", "patch", "head", "options"]
    permission_classes = [IsStaff]
    parser_classes = [JSONParser]
    serializer_class = CampaignSerializer

    def get_object(self) -> Campaign:
        return Campaign.load()

    def perform_update(self, serializer: BaseSerializer) -> None:
        assert serializer.instance is not None
        for name, value in serializer.validated_data.items():
            setattr(serializer.instance, name, value)
        save_campaign(serializer.instance, by=self.user)
