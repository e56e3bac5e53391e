from factfold.cli.app import main

main()
