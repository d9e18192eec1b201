from django.urls import path

from portal.datasets.views import channels, explorer, files, logs, quality, uploads

app_name = "datasets"
urlpatterns = [
    path("vessels/<int:pk>/upload/", uploads.new_log, name="upload"),
    path("logs/<int:pk>/", logs.detail, name="detail"),
    path("logs/<int:pk>/rename/", logs.rename, name="rename"),
    path("logs/<int:pk>/refresh/", logs.bring_up_to_date, name="refresh"),
    path("logs/<int:pk>/delete/", logs.delete, name="delete"),
    path("logs/<int:pk>/append/", uploads.append, name="append"),
    path("logs/<int:pk>/channels/", channels.listing, name="channels"),
    path("logs/<int:pk>/channels/fields/", channels.fields, name="channel_fields"),
    path("logs/<int:pk>/quality/", quality.page, name="quality"),
    path("logs/<int:pk>/explorer/", explorer.page, name="explorer"),
    path("logs/<int:pk>/explorer/lines/", explorer.lines, name="lines"),
    path("logs/<int:pk>/explorer/statistics/", explorer.statistics, name="statistics"),
    path("logs/<int:pk>/exclude/", explorer.exclude, name="exclude"),
    path("exclusions/<int:pk>/lift/", explorer.lift, name="lift"),
    path("files/<int:pk>/", files.preview, name="file"),
    path("files/<int:pk>/chunk/", uploads.chunk, name="chunk"),
    path("files/<int:pk>/answer/", files.answer, name="answer"),
    path("files/<int:pk>/original/", files.original, name="original"),
    path("files/<int:pk>/remove/", files.remove, name="remove_file"),
    path("files/<int:pk>/restore/", files.restore, name="restore_file"),
]
