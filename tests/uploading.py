"""An organizer at the upload pages, through Django's client."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from judging.admin.pages import admin_url
from metrics.formats.writing import write_workbook
from tests.forms import forms_in

DOCUMENTS = "document,text\nd1,One here. Two here.\nd2,Three here. Four here.\n"
OUTPUTS = "system,document,text\na,d1,First.\na,d2,Second. And more.\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(sheets):
    stream = io.BytesIO()
    write_workbook(sheets, stream)
    return stream.getvalue()


def attached(files):
    return [SimpleUploadedFile(name, as_bytes(content)) for name, content in files.items()]


class Uploader:
    """Each step runs the job that it starts, and loads the page that follows."""

    def __init__(self, client, run_jobs, files, campaign=None, **fields):
        self.client, self.run_jobs = client, run_jobs
        start = (
            admin_url("campaign_add_files", campaign.pk)
            if campaign
            else admin_url("campaign_upload")
        )
        self.url = client.post(start, {"files": attached(files), "encoding": "utf-8"} | fields).url
        self.look()

    def look(self):
        self.run_jobs()
        self.page = self.client.get(self.url, follow=True)
        return self

    def form_data(self, **changes):
        form = self.page.context["form"]
        shown = {field.name: field.value() for field in form if field.value() not in (None, False)}
        return shown | {"seen": forms_in(self.page.text)[0].data["seen"]} | changes

    def choose(self, files=None, *, menus=None, **fields):
        """`menus` are by their labels on the page."""
        names = {str(field.label): field.name for field in self.page.context["form"]}
        fields |= {names[label]: value for label, value in (menus or {}).items()}
        self.client.post(self.url, self.form_data(files=attached(files or {}), **fields))
        return self.look()

    def confirm(self):
        assert self.problems == []
        return self.choose(confirm="")

    @property
    def problems(self):
        return [
            (each["file"], each["row"], each["column"]) for each in self.page.context["problems"]
        ]

    @property
    def roles(self):
        return {part["label"]: part["role"] for part in self.page.context["form"].parts}

    @property
    def counts(self):
        counts = self.page.context["findings"]["counts"]
        return {each["table"]: (each["added"], each["updated"]) for each in counts}
