import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import plumbing.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("curation", "0002_search_index"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(max_length=40, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("notes", plumbing.fields.RawTextField(blank=True)),
                (
                    "licence",
                    models.CharField(
                        choices=[
                            ("cc-by-4.0", "CC BY 4.0"),
                            ("cc-by-sa-4.0", "CC BY-SA 4.0"),
                            ("cc-by-nc-4.0", "CC BY-NC 4.0"),
                            ("cc-by-nc-sa-4.0", "CC BY-NC-SA 4.0"),
                            ("cc0-1.0", "CC0 1.0"),
                            ("mit", "MIT"),
                            ("apache-2.0", "Apache 2.0"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                ("licence_text", plumbing.fields.RawTextField(blank=True)),
                ("canary", models.CharField(max_length=200)),
                ("checksum", models.CharField(max_length=64)),
                ("scorer_version", models.CharField(max_length=30)),
                ("prompt", plumbing.fields.RawTextField()),
                ("contributors", plumbing.fields.RawJSONField(default=list)),
                ("split_sizes", plumbing.fields.RawJSONField(default=dict)),
                ("translation_sizes", plumbing.fields.RawJSONField(default=dict)),
                ("answer_count", models.PositiveIntegerField()),
                ("changes", plumbing.fields.RawJSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_published", models.BooleanField(default=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="results.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="FrozenResults",
            fields=[
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="frozen",
                        serialize=False,
                        to="results.release",
                    ),
                ),
                ("evidence", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lease_token", models.UUIDField(editable=False, null=True)),
                ("lease_expires_at", models.DateTimeField(editable=False, null=True)),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("json", "PHYBench's JSON"),
                            ("jsonl", "JSON Lines"),
                            ("csv", "CSV"),
                            ("xlsx", "Excel workbook"),
                            ("huggingface", "Hugging Face folder"),
                            ("inspect", "Inspect AI task"),
                        ],
                        max_length=12,
                    ),
                ),
                ("finalized_only", models.BooleanField(default=False)),
                ("with_withheld", models.BooleanField(default=False)),
                ("with_answers", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "In progress"), ("ready", "Ready"), ("failed", "Failed")],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("rows", models.PositiveIntegerField(default=0)),
                ("rows_done", models.PositiveIntegerField(default=0)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("file", models.FileField(blank=True, max_length=250, upload_to="exports")),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="results.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="ReleasedProblem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "split",
                    models.CharField(
                        choices=[
                            ("public", "Public, with answers"),
                            ("questions", "Public, questions only"),
                            ("private", "Private"),
                        ],
                        max_length=10,
                    ),
                ),
                ("public_id", plumbing.fields.RawJSONField()),
                ("tag", plumbing.fields.RawTextField(blank=True)),
                ("translations", plumbing.fields.RawJSONField(default=dict)),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="results.release",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="curation.revision"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("release", "revision"), name="released_once")
                ],
            },
        ),
    ]
