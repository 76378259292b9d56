RUN command -v npm || add-packages npm
