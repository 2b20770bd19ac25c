import hashlib
import json
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from metrics.automatic.directions import higher_is_better

AT_A_TIME = 50
compact_json = json.JSONEncoder(separators=(",", ":")).encode


def emptied(value: Any, strings: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: emptied(each, strings) for key, each in value.items()}
    if isinstance(value, list):
        return [emptied(each, strings) for each in value]
    if isinstance(value, str):
        strings.append(value)
        return ""
    return value


def store_texts_once(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        # PostgreSQL alters no table that has checks outstanding.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for study in list(apps.get_model("judging", "Study").objects.values_list("pk", flat=True)):
        trials = apps.get_model("judging", "Trial").objects.filter(study=study).order_by("number")
        rows = trials.values_list("number", "pk", "items", "context", "secret")
        # Memory holds a few trials, and a digest of each different text of one study.
        numbers: dict[bytes, int] = {}
        documents, last = set[str](), -1
        while batch := list(rows.filter(number__gt=last)[:AT_A_TIME]):
            with schema_editor.connection.cursor() as cursor:
                convert(cursor, study, batch, numbers, documents)
            last = batch[-1][0]


def convert(
    cursor: Any, study: int, batch: list[Any], numbers: dict[bytes, int], documents: set[str]
) -> None:
    trials, new_texts, new_documents = [], [], []
    for _number, pk, items, context, secret in batch:
        texts, own = ["", *(text for _system, text in items)], []
        texts[0] = compact_json(emptied(context, texts))
        for text in texts:
            digest = hashlib.sha256(text.encode()).digest()
            if digest not in numbers:
                numbers[digest] = len(numbers) + 1
                new_texts.append((study, numbers[digest], text))
            own.append(numbers[digest])
        for key, about in secret.pop("about", {}).items():
            if key not in documents:
                documents.add(key)
                new_documents.append((study, key, about["length"], compact_json(about["fields"])))
        systems = [system for system, _text in items]
        trials.append((*map(compact_json, (systems, own, secret)), pk))
    cursor.executemany(
        "INSERT INTO judging_frozentext (study_id, number, text) VALUES (%s, %s, %s)", new_texts
    )
    cursor.executemany(
        "INSERT INTO judging_frozendocument (study_id, key, length, fields)"
        " VALUES (%s, %s, %s, %s)",
        new_documents,
    )
    cursor.executemany(
        "UPDATE judging_trial SET systems = %s, texts = %s, secret = %s,"
        " items = '[]', context = '{}' WHERE id = %s",
        trials,
    )


def turn_error_rates(apps: Any, schema_editor: Any) -> None:
    """Version 0.1.0 stored a TER or WER that named no direction as higher-is-better."""
    scores = apps.get_model("judging", "ImportedScore").objects.filter(higher_is_better=True)
    stored = scores.order_by().values_list("system__campaign", "metric").distinct()
    for campaign, metric in list(stored):
        rows = scores.filter(system__campaign=campaign, metric=metric)
        if not higher_is_better(metric, rows.values_list("value", flat=True)):
            rows.update(higher_is_better=False)
            apps.get_model("judging", "StoredScores").objects.filter(campaign=campaign).delete()


def study_field(related_name: str) -> Any:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.PROTECT,
        related_name=related_name,
        to="judging.study",
    )


def id_field() -> Any:
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("judging", "0001_initial")]

    operations = [
        migrations.AddField("document", "fields", models.JSONField(blank=True, default=dict)),
        migrations.AddField(
            "system", "former_keys", models.JSONField(blank=True, default=list, editable=False)
        ),
        migrations.CreateModel(
            name="Uptime",
            fields=[
                ("id", id_field()),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ScoreInputs",
            fields=[
                ("id", id_field()),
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
                ("id", id_field()),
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
        migrations.AddField("participant", "set_aside", models.JSONField(blank=True, default=list)),
        migrations.AddField(
            "upload",
            "purpose",
            models.CharField(
                choices=[("import", "Import"), ("analysis", "Analysis")],
                default="import",
                max_length=10,
            ),
        ),
        migrations.AddField(
            "campaign",
            "format",
            models.CharField(
                blank=True,
                choices=[("text", "Plain text"), ("markdown", "Markdown")],
                db_default="",
                default="",
                max_length=10,
                verbose_name="format of the texts",
            ),
        ),
        migrations.AddField(
            "campaign",
            "source_label",
            models.CharField(
                blank=True,
                choices=[("source", "Source"), ("prompt", "Prompt")],
                db_default="",
                default="",
                max_length=10,
                verbose_name="what the source is called",
            ),
        ),
        migrations.AddField("document", "line_ends", models.JSONField(blank=True, null=True)),
        migrations.AddField(
            "output", "earlier", models.TextField(blank=True, db_default="", default="")
        ),
        migrations.AddField("output", "line_ends", models.JSONField(blank=True, null=True)),
        migrations.CreateModel(
            name="ImportedSpans",
            fields=[
                ("id", id_field()),
                (
                    "condition",
                    models.CharField(blank=True, max_length=200, verbose_name="condition"),
                ),
                (
                    "set_name",
                    models.CharField(default="default", max_length=200, verbose_name="set"),
                ),
                ("spans", models.JSONField(default=list)),
                ("digest", models.CharField(max_length=16)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        to="judging.document",
                        verbose_name="document",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        to="judging.system",
                        verbose_name="system",
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="judging.topic",
                        verbose_name="topic",
                    ),
                ),
            ],
            options={
                "verbose_name": "pre-filled spans",
                "verbose_name_plural": "pre-filled spans",
                "ordering": ["id"],
                "default_related_name": "imported_spans",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("system", "document", "condition", "set_name", "topic"),
                        name="imported_spans_for_topic",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("topic", None)),
                        fields=("system", "document", "condition", "set_name"),
                        name="imported_spans_for_every_topic",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="FrozenText",
            fields=[
                ("id", id_field()),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("study", study_field("texts")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "number"), name="text_number")
                ]
            },
        ),
        migrations.CreateModel(
            name="FrozenDocument",
            fields=[
                ("id", id_field()),
                ("key", models.CharField(max_length=200)),
                ("length", models.PositiveIntegerField()),
                ("fields", models.JSONField(default=dict)),
                ("line_ends", models.JSONField(null=True)),
                ("study", study_field("documents")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "key"), name="frozen_document_key")
                ]
            },
        ),
        # Null at first, or SQLite would copy the table while it still holds every text.
        migrations.AddField("trial", "systems", models.JSONField(null=True)),
        migrations.AddField("trial", "texts", models.JSONField(null=True)),
        migrations.RunPython(store_texts_once),
        migrations.RemoveField("trial", "items"),
        migrations.RemoveField("trial", "context"),
        migrations.AlterField("trial", "systems", models.JSONField()),
        migrations.AlterField("trial", "texts", models.JSONField()),
        migrations.AlterField("trial", "study", study_field("trials")),
        migrations.RunPython(turn_error_rates, migrations.RunPython.noop),
        # 0.1.0 kept a second copy of the job queue, in a library's table.
        migrations.RunSQL(
            [
                "DROP TABLE IF EXISTS django_tasks_database_dbtaskresult",
                "DELETE FROM django_migrations WHERE app = 'django_tasks_database'",
            ],
            migrations.RunSQL.noop,
        ),
    ]
