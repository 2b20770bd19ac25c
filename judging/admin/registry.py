"""Lets a module here add pages to every campaign or study, with no list to edit elsewhere."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from django.urls import URLPattern

from judging.admin.pages import Page, admin_url, route

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise

_Page = TypeVar("_Page", bound=type[Page])


class Tab(NamedTuple):
    name: str
    label: "_StrOrPromise"
    url: str


class _Entry(NamedTuple):
    path: str
    name: str
    page: type[Page]
    has_tab: Callable[[Any], bool]


class Pages:
    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._entries: list[_Entry] = []

    def add(
        self, path: str, name: str, *, tab: Callable[[Any], bool] = lambda owner: False
    ) -> Callable[[_Page], _Page]:
        """Serves a page at KIND/<pk>/PATH as admin:judging_KIND_NAME.

        Where `tab` holds for the campaign or study, the page's title is one of its tabs.
        """

        def register(page: _Page) -> _Page:
            self._entries.append(_Entry(path, f"{self._kind}_{name}", page, tab))
            return page

        return register

    def routes(self) -> list[URLPattern]:
        return [route(f"<int:pk>/{each.path}", each.page, each.name) for each in self._entries]

    def tabs(self, owner: Any) -> list[Tab]:
        return [
            Tab(each.page.tab, each.page.title, admin_url(each.name, owner.pk))
            for each in self._entries
            if each.has_tab(owner)
        ]


CAMPAIGN_PAGES = Pages("campaign")
STUDY_PAGES = Pages("study")
