from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from metrics.automatic.directions import higher_is_better


def turn_error_rates(apps: Any, schema_editor: Any) -> None:
    """Version 0.1.0 stored a TER or WER that named no direction as higher-is-better."""
    scores = apps.get_model("judging", "ImportedScore").objects.filter(higher_is_better=True)
    stored = scores.order_by().values_list("system__campaign", "metric").distinct()
    for campaign, metric in list(stored):
        rows = scores.filter(system__campaign=campaign, metric=metric)
        if not higher_is_better(metric, rows.values_list("value", flat=True)):
            rows.update(higher_is_better=False)
            apps.get_model("judging", "StoredScores").objects.filter(campaign=campaign).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0003_uptime"),
    ]

    operations = [
        migrations.CreateModel(
            name="ScoreInputs",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=35)),
                ("metrics", models.JSONField(default=list)),
                ("references", models.CharField(blank=True, max_length=64)),
                ("sentences", models.CharField(blank=True, max_length=64)),
                ("background", models.CharField(blank=True, max_length=64)),
                ("imported", models.CharField(blank=True, max_length=64)),
                ("remarks", models.JSONField(default=dict)),
                ("revisions", models.JSONField(default=list)),
                ("is_settled", models.BooleanField(default=False)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="score_inputs",
                        to="judging.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScorePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("piece", models.PositiveIntegerField()),
                ("packed", models.BinaryField()),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("campaign", "digest", "piece"), name="score_part"
                    )
                ],
            },
        ),
        migrations.RunPython(turn_error_rates, migrations.RunPython.noop),
    ]
