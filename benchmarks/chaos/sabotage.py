"""The command line, with daemons that take no note of open writers. The harness must catch it."""

from transformd.changes.triggers.feed import TriggerFeed
from transformd.cli import main

if __name__ == "__main__":
    TriggerFeed.open_writers = lambda feed, tx: set()
    main()
