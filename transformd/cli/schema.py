from transformd.cli.shared.terminal import print_json


def command() -> None:
    """Print the JSON Schema of a config, for editors."""
    from transformd.config.schema import json_schema

    print_json(json_schema())
