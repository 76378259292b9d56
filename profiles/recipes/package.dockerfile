RUN command -v git || add-packages git
ENTRYPOINT ["/opt/server/start"]
