import os

import pytest

from tests.helpers import python


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_can_take_a_lock_that_its_parent_holds():
    code = """
import os
from edgetab.core.locks import fork_safe_lock
(lock := fork_safe_lock()).acquire()
if not os.fork():
    os._exit(not lock.acquire(timeout=1))
print(os.wait()[1], lock.locked())
"""
    assert python(code).stdout == "0 True\n"
