RUN command -v npm || add-packages nodejs npm
