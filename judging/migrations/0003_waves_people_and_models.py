from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Now

import judging.models.people
import judging.models.study


def assume_verdicts_seen(apps: Any, schema_editor: Any) -> None:
    """Version 0.1.0 did not record whether anyone had looked at a study's results."""
    studies = apps.get_model("judging", "Study").objects.using(schema_editor.connection.alias)
    studies.filter(participants__answered__gt=0).update(verdict_seen_at=Now())


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0002_texts_once"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("used_on", models.DateField(null=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["version"],
            },
        ),
        migrations.CreateModel(
            name="ImportedAnswers",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("packed", models.BinaryField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("screen", models.CharField(max_length=20)),
                ("turn", models.PositiveSmallIntegerField()),
                ("order", models.JSONField()),
                ("outcome", models.CharField(max_length=20)),
                ("payload", models.JSONField(null=True)),
                ("payload_version", models.PositiveIntegerField()),
                ("calls", models.JSONField(default=list)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ModelRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=210)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("asked", "Asked by Hantei"),
                            ("imported", "Imported"),
                            ("simulated", "Simulated"),
                        ],
                        default="asked",
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("address", models.TextField(blank=True)),
                ("prompt", models.TextField(blank=True)),
                ("settings", models.JSONField(default=dict)),
                ("digest", models.CharField(max_length=64)),
                ("own_system", models.CharField(blank=True, max_length=200)),
                ("tried_on", models.PositiveIntegerField(null=True)),
                ("is_left_out", models.BooleanField(default=False)),
                ("takes_all", models.BooleanField(default=False)),
                ("at_a_time", models.PositiveSmallIntegerField(default=1)),
                ("calls_left", models.BigIntegerField(null=True)),
                ("tokens_left", models.BigIntegerField(null=True)),
                ("total", models.PositiveIntegerField(default=0)),
                ("answered", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("prompt_tokens", models.PositiveBigIntegerField(default=0)),
                ("reply_tokens", models.PositiveBigIntegerField(default=0)),
                ("stop_requested", models.BooleanField(default=False)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("done", "Done"),
                            ("stopped", "Stopped"),
                            ("capped", "Reached its cap"),
                            ("failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("fault", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="OutsideScreen",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("trial", models.JSONField()),
                ("context", models.JSONField()),
                ("documents", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "pseudonym",
                    models.CharField(
                        default=judging.models.people.new_pseudonym, max_length=20, unique=True
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        blank=True, choices=judging.models.study.interface_languages, max_length=10
                    ),
                ),
                ("limits", models.JSONField(blank=True, default=dict)),
                (
                    "token",
                    models.CharField(
                        default=judging.models.study.new_token, max_length=64, unique=True
                    ),
                ),
                (
                    "revoked_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="link revoked"),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("reply", models.TextField()),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SamplingFrame",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("documents", models.JSONField(null=True)),
                ("systems", models.JSONField(default=list)),
                ("planned_for", models.JSONField(default=list)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Seating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seat", models.PositiveIntegerField()),
                ("pseudonym", models.CharField(max_length=20)),
                ("limits", models.JSONField(blank=True, default=dict)),
            ],
            options={
                "ordering": ["study_id", "seat"],
            },
        ),
        migrations.CreateModel(
            name="Wave",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="wave")),
                ("asked", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(verbose_name="seed")),
                ("fingerprint", models.CharField(max_length=64, verbose_name="fingerprint")),
                ("added_at", models.DateTimeField(null=True, verbose_name="added")),
                ("after_verdict", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("campaign_revision", models.PositiveIntegerField()),
                ("late_systems", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name": "wave",
                "verbose_name_plural": "waves",
                "ordering": ["number"],
            },
        ),
        migrations.RemoveConstraint(
            model_name="importedscore",
            name="imported_score_for_topic",
        ),
        migrations.RemoveConstraint(
            model_name="importedscore",
            name="imported_score_for_every_topic",
        ),
        migrations.AddField(
            model_name="answer",
            name="instructions_version",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="assignment",
            name="wave",
            field=models.PositiveIntegerField(db_default=1, default=1, verbose_name="wave"),
        ),
        migrations.AddField(
            model_name="campaign",
            name="task",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=200, verbose_name="shared task"
            ),
        ),
        migrations.AddField(
            model_name="frozendocument",
            name="wave",
            field=models.PositiveIntegerField(db_default=1, default=1, verbose_name="wave"),
        ),
        migrations.AddField(
            model_name="frozentext",
            name="wave",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="importedscore",
            name="criterion",
            field=models.CharField(blank=True, db_default="", default="", max_length=200),
        ),
        migrations.AddField(
            model_name="job",
            name="for_script",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="participant",
            name="instructions_read",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.AddField(
            model_name="participant",
            name="wave",
            field=models.PositiveIntegerField(db_default=1, default=1, verbose_name="wave"),
        ),
        migrations.AddField(
            model_name="study",
            name="verdict_seen_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="trial",
            name="wave",
            field=models.PositiveIntegerField(db_default=1, default=1, verbose_name="wave"),
        ),
        migrations.AlterField(
            model_name="event",
            name="action",
            field=models.CharField(
                choices=[
                    ("opened", "Opened the study"),
                    ("closed", "Closed the study"),
                    ("reopened", "Reopened the study"),
                    ("extended", "Added a wave"),
                    ("scheduled", "Fixed the documents in waves"),
                    ("decided", "Tested a wave"),
                    ("simulated", "Simulated the answers"),
                    ("revoked", "Revoked a link"),
                    ("reissued", "Issued a new link"),
                    ("replaced", "Replaced a judge"),
                    ("excluded", "Excluded answers"),
                    ("readmitted", "Undid an exclusion"),
                    ("made_outputs", "Made outputs of the answers"),
                    ("reissued_public", "Issued a new public link"),
                    ("passed_on", "Passed a row to a newcomer"),
                    ("erased", "Erased a judge’s data"),
                    ("rescored", "Scored the study anew"),
                    ("withdrew", "Withdrew an erased person’s text"),
                    ("seated", "Named the judge in a seat"),
                    ("unseated", "Took the name off a seat"),
                    ("corrected", "Corrected the instructions"),
                ],
                max_length=30,
                verbose_name="action",
            ),
        ),
        migrations.AddConstraint(
            model_name="importedscore",
            constraint=models.UniqueConstraint(
                fields=("system", "document", "condition", "metric", "criterion", "topic"),
                name="imported_score_for_topic",
            ),
        ),
        migrations.AddConstraint(
            model_name="importedscore",
            constraint=models.UniqueConstraint(
                condition=models.Q(("topic", None)),
                fields=("system", "document", "condition", "metric", "criterion"),
                name="imported_score_for_every_topic",
            ),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="organizer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tokens",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="organizer",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="corrections",
                to="judging.study",
            ),
        ),
        migrations.AddField(
            model_name="modelrun",
            name="organizer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="modelrun",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="model_runs",
                to="judging.study",
            ),
        ),
        migrations.AddField(
            model_name="modelreply",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="replies",
                to="judging.modelrun",
            ),
        ),
        migrations.AddField(
            model_name="importedanswers",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.modelrun"
            ),
        ),
        migrations.AddField(
            model_name="outsidescreen",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="outside_screens",
                to="judging.study",
            ),
        ),
        migrations.AddField(
            model_name="person",
            name="organizer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="people",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="receipt",
            name="organizer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="samplingframe",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="judging.study"
            ),
        ),
        migrations.AddField(
            model_name="seating",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="seatings",
                to="judging.person",
            ),
        ),
        migrations.AddField(
            model_name="seating",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="seatings",
                to="judging.study",
            ),
        ),
        migrations.AddField(
            model_name="wave",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="waves",
                to="judging.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(
                fields=("study", "version"), name="correction_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelrun",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="model_run_once"),
        ),
        migrations.AddConstraint(
            model_name="modelreply",
            constraint=models.UniqueConstraint(
                fields=("run", "screen", "turn"), name="model_reply_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="outsidescreen",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="outside_number"),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(fields=("organizer", "name"), name="person_name"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(fields=("organizer", "key"), name="receipt_key"),
        ),
        migrations.AddConstraint(
            model_name="seating",
            constraint=models.UniqueConstraint(fields=("study", "seat"), name="seating_seat"),
        ),
        migrations.AddConstraint(
            model_name="wave",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="wave_number"),
        ),
        migrations.RunPython(assume_verdicts_seen, migrations.RunPython.noop),
    ]
