RUN add-packages g++ make pkgconf python3
