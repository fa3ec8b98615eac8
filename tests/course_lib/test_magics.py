import gc
import time
from concurrent.futures import ThreadPoolExecutor

from course_lib.magics import parse_quietly


def test_threads_can_parse_at_once():
    def parse(depth):
        return parse(depth - 1) if depth else parse_quietly("x = [f(1), g(2)]\n" * 300)

    def let_another_thread_in(phase, details):
        time.sleep(0.0001)

    gc.callbacks.append(let_another_thread_in)
    try:
        with ThreadPoolExecutor(4) as threads:
            trees = list(threads.map(parse, range(12)))
    finally:
        gc.callbacks.remove(let_another_thread_in)
    assert [len(tree.body) for tree in trees] == [300] * 12
