// Takes from Node what Electron's BoringSSL lacks, or may lack: ChaCha20 and ML-KEM.
const crypto = process.getBuiltinModule("node:crypto");
const { getCiphers, generateKeyPairSync } = crypto;

crypto.getCiphers = () => getCiphers().filter((name) => !name.includes("chacha"));
crypto.generateKeyPairSync = (type, options) => {
  if (type.startsWith("ml-kem")) throw new TypeError("Not a supported key type.");
  return generateKeyPairSync(type, options);
};
