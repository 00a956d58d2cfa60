"""What the routes of curation and review share."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rest_framework import exceptions, generics, serializers
from rest_framework.response import Response

from accounts.models import Role, User
from accounts.permissions import has_role, signed_in_user
from curation.revisions import EditConflict
from curation.validation import InvalidFields

Shape = TypeVar("Shape", bound=serializers.Serializer)

IsStaff = has_role(Role.CONTRIBUTOR, Role.REVIEWER, Role.ORGANISER)


class Strict(serializers.Serializer):
    """A misspelt field is refused, where otherwise its value would be dropped without a word."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({name: ["There is no such field."] for name in unknown[:10]})
        return super().to_internal_value(data)


class Conflict(exceptions.APIException):
    status_code = 409


class Route(generics.GenericAPIView):
    @property
    def user(self) -> User:
        return signed_in_user(self.request)

    @property
    def is_for_schema(self) -> bool:
        return getattr(self, "swagger_fake_view", False)

    def given(self, shape: type[Shape]) -> Shape:
        given = shape(data=self.request.data)
        given.is_valid(raise_exception=True)
        return given

    def values(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return dict(self.given(shape).validated_data)

    def handle_exception(self, error: Exception) -> Response:
        """Gives the services' refusals the shapes of the API's own."""
        if isinstance(error, InvalidFields):
            error = exceptions.ValidationError({name: [fault] for name, fault in error.faults.items()})
        elif isinstance(error, EditConflict):
            error = Conflict(str(error))
        return super().handle_exception(error)
