from typing import Any

from django.db import migrations, models


def list_the_verdicts_errors(apps: Any, _: Any) -> None:
    runs = apps.get_model("studies", "Run").objects
    for pk, headline in list(runs.filter(kind="sensor").values_list("pk", "headline")):
        told = {each["name"]: each["value"] for each in headline}
        runs.filter(pk=pk).update(**{n: told[n] for n in ("mae", "rmse", "r2") if n in told})


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]

    operations = [
        migrations.AddField(model_name="run", name="earlier", field=models.JSONField(default=list)),
        migrations.RunPython(list_the_verdicts_errors, migrations.RunPython.noop),
    ]
