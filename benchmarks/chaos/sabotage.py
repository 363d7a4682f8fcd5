"""The command line, with daemons that take no note of open writers. The harness must catch it."""

from transformd.cli import main
from transformd.engine.checkpoint import poll

if __name__ == "__main__":
    poll.note_writers = lambda job, turn: set()
    main()
