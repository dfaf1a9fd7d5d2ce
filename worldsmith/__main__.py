from worldsmith.cli import main

main()
