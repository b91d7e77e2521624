// Ties the session, the address and the screen together.
import { onBrokerStatusChange } from "./app/broker-status.js";
import { connectingView } from "./app/connecting.js";
import { loginView } from "./app/login.js";
import { brokerStatusChanged, closePage, openPage } from "./app/page-loader.js";
import { pageFor } from "./app/pages.js";
import { currentRoute, onRouteChange } from "./app/router.js";
import { draw, redraw } from "./app/screen.js";
import { onSessionChange, reloadSession, session } from "./app/session.js";
import { shellView } from "./app/shell.js";
import { closeDialogs } from "./ui/dialog.js";

function openCurrentPage(options) {
  const route = currentRoute();
  openPage(pageFor(route), options);
}

onSessionChange(() => {
  if (session.user) {
    draw(shellView);
    openCurrentPage({ fresh: true });
  } else {
    closePage();
    closeDialogs();
    document.title = "Sign in · Waypost";
    draw(loginView);
    document.querySelector("[name=username]").focus();
  }
});

onRouteChange(({ fresh }) => {
  if (!session.user) return;
  openCurrentPage({ fresh });
  if (fresh) {
    closeDialogs();
    reloadSession().then(redraw);
  }
});

onBrokerStatusChange(brokerStatusChanged);

draw(connectingView);
reloadSession();
