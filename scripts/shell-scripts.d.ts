declare module "*.sh" {
  const text: string;
  export default text;
}

declare module "*.zsh" {
  export { default } from "*.sh";
}

declare module "*.fish" {
  export { default } from "*.sh";
}

declare module "*.ps1" {
  export { default } from "*.sh";
}
