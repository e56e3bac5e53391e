load_from:
  - python_module:
      module_name: factfold.orchestration.definitions
      location_name: factfold
