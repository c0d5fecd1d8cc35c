# A host with sshd and nothing that could help an install along: no Node, compiler or curl.
ARG BASE
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends openssh-server procps tini
ARG PACKAGES
# fish brings Python along, which a bare host does not have.
RUN DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${PACKAGES} \
 && apt-get clean && rm -rf /var/lib/apt/lists/* /usr/bin/python3*
COPY sshd_config /etc/ssh/sshd_config
COPY add-account.sh start-sshd.sh /opt/test/
# Each container makes its own host keys, but for the RSA one, which is slow to make.
# Every login comes from one address, so newer sshds must not hold failed ones against it.
RUN rm -f /etc/machine-id /var/lib/dbus/machine-id /etc/ssh/ssh_host_ed25519_key* /etc/ssh/ssh_host_ecdsa_key* \
 && mkdir -p /run/sshd \
 && sed -i 's/required\( *pam_loginuid\)/optional\1/' /etc/pam.d/sshd \
 && if /usr/sbin/sshd -t -o PerSourcePenalties=no; then echo 'PerSourcePenalties no' >>/etc/ssh/sshd_config; fi
ENTRYPOINT ["/usr/bin/tini", "--"]
CMD ["sh", "/opt/test/start-sshd.sh"]
