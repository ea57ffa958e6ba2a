from actionschema.cli import main

main()
