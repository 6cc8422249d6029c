import re
from pathlib import Path

import lengthgen


def test_no_page_installs_lengthgen_by_name_which_no_index_has():
    root = Path(lengthgen.__file__).parents[2]
    pages = [root / "README.md", *root.glob("docs/*.md")]
    by_name = re.compile(r"pip install[^\n`]* ['\"]?lengthgen(\[[^\]]*\])?['\"]?(?![\w/.\[-]| ?@)")
    assert [page.name for page in pages if by_name.search(page.read_text())] == []
