package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.view.Alarm;
import java.util.List;

/** The alarms that are raised. */
public interface AlarmAdmin {
    /** The oldest first. */
    List<Alarm> all();

    /** Clears an alarm at an operator's request. It is raised again if its cause recurs. */
    void dismiss(Alarm alarm);
}
