import re
from pathlib import Path

import pytest

from scripts.write_studies_page import PAGE, studies_page

CHECKOUT = Path(__file__).parent.parent
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def test_the_page_of_options_is_what_the_studies_say_today():
    assert PAGE.read_text("utf-8") == studies_page(), "Run scripts/write_studies_page.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
