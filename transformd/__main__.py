from transformd.cli import main

main()
