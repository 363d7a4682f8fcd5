"""Crashing a test's own server, and cutting the network to it."""

import os
import select
import signal
import socket
import threading
from contextlib import suppress

from tests.support.daemon import eventually


def restart(db, mode="immediate"):
    db.server.stop(mode)
    db.server.start()
    db.connection = db.connect()


def hold_back_commits(db):
    """Asynchronous commits stay in memory from now on. Gives a function that crashes the server."""
    ((pid,),) = eventually(
        lambda: db.as_admin("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
    )
    # Stopped in its sleep, it holds no lock that others need.
    asleep = f"SELECT 1 FROM pg_stat_activity WHERE pid = {pid} AND wait_event_type = 'Activity'"
    while True:
        os.kill(pid, signal.SIGSTOP)
        if db.as_admin(asleep):
            break
        os.kill(pid, signal.SIGCONT)

    def crash():
        os.kill(pid, signal.SIGKILL)  # the server then restarts itself, as after any crash
        eventually(lambda: not db.as_admin(f"SELECT 1 FROM pg_stat_activity WHERE pid = {pid}"))
        db.connection = db.connect()

    return crash


class Proxy:
    """Passes bytes to a server on loopback, until told to drop them."""

    def __init__(self, port):
        self._port, self._peers, self._silent, self._trigger = port, {}, set(), None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._closing, self._thread = threading.Event(), threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()
        for end in (self._listener, *self._peers):
            end.close()

    def url(self, direct_url):
        return direct_url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")

    def fall_silent_after(self, text):
        """On the next connection that sends this. Neither end hears more, not even of a close."""
        self._trigger = text.encode()

    def _serve(self):
        while not self._closing.is_set():
            listening = [self._listener, *(self._peers.keys() - self._silent)]
            for end in select.select(listening, [], [], 0.02)[0]:
                if end is self._listener:
                    client, server = (
                        end.accept()[0],
                        socket.create_connection(("127.0.0.1", self._port)),
                    )
                    self._peers |= {client: server, server: client}
                elif end in self._peers and end not in self._silent:
                    self._forward(end, self._peers[end])

    def _forward(self, end, peer):
        with suppress(OSError):
            if data := end.recv(65536):
                peer.sendall(data)
                if self._trigger and self._trigger in data:
                    self._trigger = None
                    self._silent |= {end, peer}
                return
        for closed in (end, peer):
            del self._peers[closed]
            closed.close()
