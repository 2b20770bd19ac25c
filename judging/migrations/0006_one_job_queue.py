from django.db import migrations


class Migration(migrations.Migration):
    """0.1.0 kept a second copy of the job queue, in a library's table."""

    dependencies = [("judging", "0005_texts_once")]

    operations = [
        migrations.RunSQL(
            [
                "DROP TABLE IF EXISTS django_tasks_database_dbtaskresult",
                "DELETE FROM django_migrations WHERE app = 'django_tasks_database'",
            ],
            migrations.RunSQL.noop,
        )
    ]
