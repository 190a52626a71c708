import threading
from contextlib import ExitStack

import pytest

import mrp_parser
from mrp_parser.server import listening
from mrp_parser.server.limits import Limits


@pytest.fixture(scope="session")
def default_parser():
    return mrp_parser.load()


@pytest.fixture
def serve(default_parser):
    """Starts a server on a free port of loopback, and gives its address."""
    with ExitStack() as stack:

        def start(parser=default_parser, name="127.0.0.1", **limits):
            listener = stack.enter_context(listening.listen("127.0.0.1", 0))
            server = listening.server(parser, name, Limits(**limits))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return listening.address(listener)

        yield start
