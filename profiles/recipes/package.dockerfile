RUN add-packages git
ENTRYPOINT ["/opt/server/start"]
