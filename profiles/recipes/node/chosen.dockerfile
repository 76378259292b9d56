# A Node that was asked for comes before any that the base has.
ENV PATH=/opt/node/bin:$PATH
