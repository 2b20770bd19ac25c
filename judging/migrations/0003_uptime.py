from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0002_fields_and_former_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="Uptime",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.AlterField(
            model_name="event",
            name="action",
            field=models.CharField(
                choices=[
                    ("opened", "Opened the study"),
                    ("closed", "Closed the study"),
                    ("reopened", "Reopened the study"),
                    ("simulated", "Simulated the answers"),
                    ("revoked", "Revoked a link"),
                    ("reissued", "Issued a new link"),
                    ("replaced", "Replaced a judge"),
                    ("excluded", "Excluded answers"),
                    ("readmitted", "Undid an exclusion"),
                    ("made_outputs", "Made outputs of the answers"),
                    ("reissued_public", "Issued a new public link"),
                    ("passed_on", "Passed a row to a newcomer"),
                    ("erased", "Erased a participant’s data"),
                    ("rescored", "Scored the study anew"),
                    ("withdrew", "Withdrew an erased person’s text"),
                ],
                max_length=30,
                verbose_name="action",
            ),
        ),
    ]
