"""What the routes of curation and review share."""

from rest_framework import exceptions, generics
from rest_framework.response import Response

from accounts.models import Role, User
from accounts.permissions import has_role, signed_in_user
from curation.revisions import EditConflict
from curation.validation import InvalidFields

IsStaff = has_role(Role.CONTRIBUTOR, Role.REVIEWER, Role.ORGANISER)


class Conflict(exceptions.APIException):
    status_code = 409


class Route(generics.GenericAPIView):
    @property
    def user(self) -> User:
        return signed_in_user(self.request)

    @property
    def is_for_schema(self) -> bool:
        return getattr(self, "swagger_fake_view", False)

    def handle_exception(self, error: Exception) -> Response:
        """Gives the services' refusals the shapes of the API's own."""
        if isinstance(error, InvalidFields):
            error = exceptions.ValidationError({name: [fault] for name, fault in error.faults.items()})
        elif isinstance(error, EditConflict):
            error = Conflict(str(error))
        return super().handle_exception(error)
