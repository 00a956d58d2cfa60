from django.urls import path

from accounts.views import own, people

app_name = "accounts"
urlpatterns = [
    path("join/<str:secret>/", own.join, name="join"),
    path("demo/<str:role>/", own.enter_demo, name="enter_demo"),
    path("profile/", own.profile, name="profile"),
    path("profile/tokens/", own.tokens, name="tokens"),
    path("profile/tokens/<int:pk>/revoke/", own.revoke_token, name="revoke_token"),
    path("notifications/", own.notifications, name="notifications"),
    path("people/", people.everyone, name="people"),
    path("people/invite/", people.invite, name="invite"),
    path("people/invitations/<int:pk>/withdraw/", people.withdraw_invitation, name="withdraw_invitation"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/password-link/", people.password_link, name="password_link"),
    path("people/<int:pk>/remove/", people.remove, name="remove"),
]
