from multibirth.cli import main

main()
