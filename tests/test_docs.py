"""What the docs tell a reader to type or follow exists."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from eaformer import cli

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8").replace("\\\n", "")  # joins continued commands
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def found(pattern):
    return sorted({match for text in PAGES.values() for match in re.findall(pattern, text, re.MULTILINE)})


@pytest.mark.parametrize("line", found(r"(?:^|`(?=[^`\n]* -o ))eaformer ([^`\n]*)"))
def test_each_command_is_accepted(line, monkeypatch):
    words = shlex.split(line, comments=True)
    module = import_module(f"{cli.COMMANDS[words[0]].package}.{words[0]}")
    monkeypatch.setattr(module, "run", lambda args: words[0])
    assert cli.main(words) == words[0]


def test_each_named_config_and_tool_exists():
    names = found(r"\b(?:configs|tools)/[\w/*]+\.(?:py|sh)")
    assert len(names) > 10
    assert [name for name in names if not any(ROOT.glob(name))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^#)]*)#?([^)]*)\)", PAGES[page]):
        target = page.parent / name if name else page
        assert target.is_file()
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
