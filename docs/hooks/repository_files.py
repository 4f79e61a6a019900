"""Makes a link to a file outside docs/ work on the site as it does in the repository.

The file becomes a page: a notebook as its cells, and any other as its text. One that is not there is left
for the strict build to report.
"""

import posixpath
import re
from pathlib import Path

import nbformat
from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
_LINK = re.compile(r"(?<=\]\()\.\./[^)#]+(?=\))")


def on_files(files, config):
    linked = {_outside(page, link) for page in files.documentation_pages() for link in _links(page)}
    for path in sorted(linked - {None}):
        unlisted = InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, f"{path}.md", content=_shown(path), inclusion=unlisted))


def on_page_markdown(markdown, page, **_):
    def on_site(link):
        path = _outside(page.file, link[0])
        return posixpath.relpath(f"/{path}.md", f"/{page.file.src_uri}/..") if path else link[0]

    return _LINK.sub(on_site, markdown)


def _links(file):
    return _LINK.findall(file.content_string)


def _outside(file, link):
    """The linked file's path in the repository, unless it is in docs/ or is not there."""
    path = posixpath.normpath(f"docs/{file.src_uri}/../{link}")
    return path if not path.startswith("docs/") and (ROOT / path).is_file() else None


def _shown(path):
    text, suffix = (ROOT / path).read_text(encoding="utf-8"), Path(path).suffix
    if suffix != ".ipynb":
        return f"# `{path}`\n\n````{suffix[1:]}\n{text}\n````"
    cells = nbformat.reads(text, as_version=4).cells
    return "\n\n".join(f"```python\n{c.source}\n```" if c.cell_type == "code" else c.source for c in cells)
