"""A stretch of network before the tests' server, which a test can cut or silence."""

import select
import socket
import threading
from contextlib import suppress


class Wire:
    """`mode` is "open", "silent" (it accepts and forwards nothing) or "cut" (it hangs up)."""

    def __init__(self, db):
        self.mode = "open"
        self._port = db.server.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = db.url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self._peers = {}
        self._thread = threading.Thread(target=self._carry)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.mode = "closed"
        self._thread.join()
        self._hang_up(self._listener, *self._peers)

    def _carry(self):
        while self.mode != "closed":
            if self.mode == "cut":
                self._hang_up(*self._peers)
            heard = list(self._peers) if self.mode == "open" else []
            for end in select.select([self._listener, *heard], [], [], 0.02)[0]:
                if end is self._listener:
                    client, server = (
                        end.accept()[0],
                        socket.create_connection(("127.0.0.1", self._port)),
                    )
                    self._peers |= {client: server, server: client}
                elif end in self._peers:
                    self._forward(end, self._peers[end])

    def _forward(self, end, peer):
        with suppress(OSError):
            if data := end.recv(1 << 16):
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                peer.sendall(data)
                return
        self._hang_up(end, peer)

    def _hang_up(self, *ends):
        for end in ends:
            self._peers.pop(end, None)
            end.close()
