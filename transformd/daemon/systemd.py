"""Telling systemd how the service is, as sd_notify(3) describes. Elsewhere it does nothing."""

import os
import socket
import time

from transformd.daemon import logs


def ready(status: str) -> None:
    _notify("READY=1", f"STATUS={status}")


def reloading() -> None:
    _notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")


def stopping() -> None:
    _notify("STOPPING=1")


def alive() -> None:
    if watchdog_seconds():
        _notify("WATCHDOG=1")


def watchdog_seconds() -> float | None:
    """The longest silence that systemd allows this process."""
    limit, process = os.environ.get("WATCHDOG_USEC", ""), str(os.getpid())
    is_ours = os.environ.get("WATCHDOG_PID", process) == process
    return int(limit) / 1e6 if is_ours and limit.isdecimal() else None


def _notify(*lines: str) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            abstract = address.startswith("@")
            channel.sendto("\n".join(lines).encode(), f"\0{address[1:]}" if abstract else address)
    except OSError as error:
        logs.warn(f"could not notify systemd: {error.strerror}; check NOTIFY_SOCKET")
