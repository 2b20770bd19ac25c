import hashlib
import json
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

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
    dependencies = [("judging", "0004_score_inputs")]

    operations = [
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
    ]
