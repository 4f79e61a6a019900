"""Adds the reference to the manual: pages made from whatever is installed, which are never stored."""

from functools import cache

import api_pages
import registry_pages
from mkdocs.structure.files import File

INDEX = "reference/index.md"


@cache
def _groups():
    """Each group's pages, as Markdown by file name. A page's first line is its title."""
    return {
        "Using phonia": registry_pages.usage(),
        "Components": registry_pages.kinds(),
        "Python API": api_pages.pages(),
    }


def _title(text):
    return text.partition("\n")[0].removeprefix("# ")


def on_config(config):
    section = next(entry["Reference"] for entry in config.nav if "Reference" in entry)
    section += [{group: [f"reference/{name}" for name in pages]} for group, pages in _groups().items()]


def on_files(files, config):
    for pages in _groups().values():
        for name, text in pages.items():
            files.append(File.generated(config, f"reference/{name}", content=text))


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == INDEX:
        for group, pages in _groups().items():
            markdown += f"\n## {group}\n\n"
            markdown += "".join(f"- [{_title(text)}]({name})\n" for name, text in pages.items())
    return markdown
