/** It is imported as text, to be written out on the host. */
declare const text: string;
export default text;
