# BusyBox under Dropbear, with no C library or loader where a program would look for one.
ARG BASE
FROM ${BASE} AS parts
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends busybox-static dropbear-bin patchelf tini
COPY assemble-busybox.sh /
RUN sh /assemble-busybox.sh /image

FROM scratch
COPY --from=parts /image /
COPY add-account.sh start-dropbear.sh /opt/test/
RUN chmod 1777 /tmp
ENTRYPOINT ["/bin/tini", "--"]
CMD ["sh", "/opt/test/start-dropbear.sh"]
