# A host with no sshd, whose only package source is a folder that has one.
ARG BASE
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends apt-utils sudo tini \
 && mkdir -p /packages/partial \
 && apt-get install -y --download-only --no-install-recommends -o Dir::Cache::archives=/packages openssh-server \
 && cd /packages && apt-ftparchive packages . >Packages \
 && rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/* \
 && echo 'deb [trusted=yes] file:/packages ./' >/etc/apt/sources.list \
 && useradd --create-home --uid 1000 --shell /bin/bash admin \
 && echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/admin
ENTRYPOINT ["/usr/bin/tini", "--"]
CMD ["sleep", "infinity"]
