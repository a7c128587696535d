"""`python -m rasa_medqa` is `medqa`."""

from rasa_medqa.cli.main import main

main()
