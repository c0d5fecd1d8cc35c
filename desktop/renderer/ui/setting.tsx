import type { ReactNode } from "react";

/** One row of a `.card`, with a title and description at the left and controls at the right. */
export function Setting(props: { title: ReactNode; description?: ReactNode; children?: ReactNode }) {
  return (
    <div className="setting">
      <div className="grow">
        <div className="setting-title">{props.title}</div>
        {props.description && <div className="setting-description">{props.description}</div>}
      </div>
      <div className="row">{props.children}</div>
    </div>
  );
}
