"""A page's forms, read from its HTML and sent as a browser would send them."""

import re
from html.parser import HTMLParser
from types import SimpleNamespace

# In every page's header.
_COMMON = ("/admin/language/", "/admin/logout/")


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.forms, self.form, self.textarea, self.menu = [], None, None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name, value = given.get("name"), given.get("value")
        if tag == "form" and given.get("method") == "post" and given.get("action") not in _COMMON:
            action = given.get("action", "").partition("#")[0]
            self.form = SimpleNamespace(action=action, data={}, buttons=[])
            self.forms.append(self.form)
        elif self.form is None:
            return
        elif tag == "button" and "form" not in given:
            self.form.buttons.append({name: value or ""} if name else {})
        elif tag == "textarea":
            self.textarea, self.form.data[name] = name, [""]
        elif tag == "select":
            self.menu = name
        elif tag == "option" and ("selected" in given or self.menu not in self.form.data):
            self.form.data[self.menu] = [value]
        elif tag == "input" and name and given.get("type") != "file":
            is_box = given.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in given:
                self.form.data.setdefault(name, []).append(value or "on" * is_box)

    def handle_data(self, text):
        if self.textarea:
            self.form.data[self.textarea] = [re.sub(r"\r?\n", "\r\n", text.removeprefix("\n"))]

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        elif tag == "textarea":
            self.textarea = None


def forms_in(html):
    return _Forms(html).forms


class Tab:
    """One page, left open. Sending its form shows the reply, unless that leads elsewhere."""

    def __init__(self, client, address):
        self.client, self.address = client, address
        self.page = client.get(address)

    @property
    def form(self):
        """The page's own, which comes after the buttons in its heading."""
        forms = forms_in(self.page.text)
        return next((each for each in forms if "seen" in each.data), forms[-1])

    def send(self, **typed):
        self.address = self.form.action or self.address
        self.reply = self.client.post(self.address, self.form.data | typed)
        if self.reply.status_code == 200:
            self.page = self.reply
        return self

    @property
    def changes(self):
        """What the last sending was refused for: by label, what was and what is."""
        found = self.reply.context["changed_meanwhile"] if self.reply.status_code == 200 else {}
        return {each.label: (each.before, each.now) for each in found.values()}
