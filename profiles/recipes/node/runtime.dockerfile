ENV PATH=$PATH:/opt/server/node_modules/.bin
